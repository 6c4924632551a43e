import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import scatter_ref
from scatter_ref.cli import main


@pytest.fixture
def python(tmp_path):
    def run(*words, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(textwrap.dedent(text).lstrip())
        environment = os.environ | {"PYTHONPATH": str(Path(scatter_ref.__file__).parents[1])}
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.fixture
def watched(python, tmp_path):
    def run(*words, **files):
        done = python("-m", "scatter_ref", "run", "--json", "report.json", *words, **files)
        return done, json.loads((tmp_path / "report.json").read_text())

    return run


def summary(report):
    return [
        (Path(site["file"]).name, site["line"], site["op"], [finding["kind"] for finding in site["findings"]])
        for site in report["sites"]
    ]


def test_numpy_is_seen_in_the_script_and_in_the_users_modules(watched, tmp_path):
    done, report = watched(
        "--strict",
        "script.py",
        script="""
            import numpy as np, helper
            x, i = np.zeros(3), np.array([2, 0, 2])
            x[i] += 1
            x[i], x[1] = [1, 2, 3], 4
            np.add.at(x, i, 1)
            x.put([7], values=1, mode="clip")
            np.logical_or.at(x, i, True)
            helper.take(x, i)
        """,
        helper='''
            """Its docstring stays."""
            from __future__ import annotations
            def take(x, i):
                x[i] -= 2
            assert __doc__
        ''',
    )
    assert summary(report) == [
        ("script.py", 3, "numpy.setitem_iadd", ["lost-updates"]),
        ("script.py", 4, "numpy.setitem", ["order-dependent"]),
        ("script.py", 5, "numpy.add.at", []),
        ("script.py", 6, "numpy.put", ["dropped"]),
        ("helper.py", 4, "numpy.setitem_iadd", ["lost-updates"]),
    ]
    assert report["version"] == 1
    assert report["sites"][2]["example"]["result"]["values"] == [3, 4, 5]
    assert [unseen["where"] for unseen in report["unseen"]] == ["script.py:7"]
    assert (done.returncode, done.stdout) == (1, "")
    assert "4 findings in 5 calls at 5 sites, but not everything was seen." in done.stderr
    assert not (tmp_path / "__pycache__").exists()


def test_output_warnings_order_and_traceback_are_those_of_python(python, watched):
    script = """
        import collections, pickle, queue, sys
        import numpy as np
        class Point: pass
        def say(value):
            print(value)
            return value
        x, counts, line = np.zeros(3, "float16"), collections.Counter(), queue.Queue()
        say(x)[say([2, 2])] += say(60000)
        x[[2]] += 60000
        say(x)[say([0])] = say(1)
        x[[0, 0]] *= 3
        for key in "aab":
            counts[key] += 1
            line.put(key)
        print(x, counts, __name__, sys.argv, sys.path[0], type(pickle.loads(pickle.dumps(Point()))))
        x[[5]] = 1
    """
    plain = python("script.py", "-o", "--", "x", script=script)
    done, report = watched("script.py", "-o", "--", "x")
    assert (done.returncode, done.stdout) == (1, plain.stdout)
    assert "RuntimeWarning" in plain.stderr and done.stderr.startswith(plain.stderr)
    assert summary(report)[-1] == ("script.py", 16, "numpy.setitem", ["refused"])


@pytest.mark.parametrize(
    ("last", "status"),
    [("pass", 0), ("sys.exit(7)", 7), ("sys.exit('no')", 1), ("signal.raise_signal(signal.SIGINT)", 130)],
)
def test_a_module_gives_its_status_and_the_report_is_written(watched, last, status):
    # A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
    start = "signal.signal(signal.SIGINT, signal.default_int_handler); os.chdir('..')"
    text = f"import numpy, os, signal, sys\n{start}\nnumpy.zeros(2)[[0, 0]] += 1\n{last}"
    done, report = watched("-m", "job", job=text)
    assert done.returncode == status
    assert summary(report) == [("job.py", 3, "numpy.setitem_iadd", ["lost-updates"])]


def test_importing_the_package_loads_no_hooks(python):
    code = "import scatter_ref, sys; print([name for name in sys.modules if 'watching' in name])"
    assert python("-c", code).stdout == "[]\n"


@pytest.mark.slow
def test_a_framework_that_is_imported_late_is_watched_and_another_process_is_named(watched):
    done, report = watched(
        "script.py",
        script="""
            import multiprocessing, sys
            assert not {"torch", "jax", "onnx"} & sys.modules.keys()
            import torch
            torch.zeros(2)[torch.tensor([0, 0])] += 1
            child = multiprocessing.Process(target=print)
            child.start()
            child.join()
        """,
    )
    assert done.returncode == 0, done.stderr
    assert summary(report) == [("script.py", 4, "torch.setitem_iadd", ["lost-updates"])]
    assert report["unseen"] == [{"what": "another process", "where": "script.py:6"}]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "name a script"),
        (["absent.py"], "there is no file absent.py"),
        (["-o", "report.png", "script.py"], "should end in .html"),
        (["-o", "absent/report.html", "script.py"], "cannot be written"),
        (["--json", "script.py", "script.py"], "would overwrite script.py"),
        (["--load", "inputs.npz", "script.py"], "a script loads its own"),
    ],
)
def test_bad_usage_is_told_before_the_program_runs(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("script.py").write_text("open('ran', 'w')")
    assert main(["run", *words]) == 2
    assert cause in capsys.readouterr().err
    assert os.listdir() == ["script.py"]
