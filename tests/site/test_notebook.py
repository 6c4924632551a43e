"""A notebook's output, put into a page as a notebook does."""

import scatter_ref as sr

CALL = sr.explain("paddle.scatter", [10, 20, 30, 40, 50], [3, 1, 0, 1], [2, 7, 5, 4], overwrite=False)
APPEND = "html => document.body.append(document.createRange().createContextualFragment(html))"


def test_each_output_comes_to_life_once_and_follows_the_theme(chromium):
    with chromium.new_context() as context:
        page = context.new_page()
        for shown in (CALL, CALL, CALL.figure("legend", title="</script>Mine")):
            page.evaluate(APPEND, shown._repr_html_())
        assert [page.locator(part).count() for part in (".scatter-figure", ".scatter-dock", "img")] == [
            3,
            3,
            0,
        ]
        legend = page.locator(".scatter-figure").last
        assert "</script>Mine" in legend.inner_text() and "Duplicates" in legend.inner_text()
        legend.locator('[data-role="out"][data-cell="1"]').first.hover()
        assert "7 + 4 = 11" in legend.locator(".scatter-tip").inner_text()
        legend.get_by_title("Next write").click()
        assert page.locator(".scatter-counter").all_text_contents() == ["", "", "0 / 4"]

        paper = "element => getComputedStyle(element).backgroundColor"
        light = legend.evaluate(paper)
        page.evaluate("document.body.dataset.jpThemeLight = 'false'")
        assert legend.evaluate(paper) != light


def test_without_scripts_it_is_an_image(chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(CALL.figure(alt='"Mine"')._repr_html_())
        assert page.get_by_alt_text('"Mine"').bounding_box()["width"] == CALL.scene("flow", 720).width
        assert page.locator("body").inner_text() == ""
