// Runs the package in Pyodide. The first message is the manifest, and each later one a request for the bridge.

let answer;

/** Pyodide reports no progress, but it downloads through `fetch`. */
function countDownloads() {
  const plainFetch = fetch;
  let loaded = 0;
  globalThis.fetch = async (...request) => {
    const response = await plainFetch(...request);
    if (!response.ok) {
      // Pyodide only logs some failed downloads, and then waits for ever.
      postMessage({ failed: `${new URL(response.url).pathname.split("/").pop()} gave HTTP ${response.status}` });
    }
    const counter = new WritableStream({ write: (chunk) => postMessage({ loaded: (loaded += chunk.length) }) });
    response.clone().body.pipeTo(counter).catch((error) => postMessage({ failed: String(error) }));
    return response;
  };
}

async function start(manifest) {
  countDownloads();
  const here = (path) => new URL(path, import.meta.url).href;
  const download = async (path) => (await fetch(here(path))).arrayBuffer();
  const boot = ({ loadPyodide }) => loadPyodide({ stdLibURL: here(manifest.stdlib) });
  const [pyodide, numpy, ours] = await Promise.all([
    import(here(`${manifest.pyodide}pyodide.mjs`)).then(boot),
    download(manifest.numpy),
    download(manifest.package),
  ]);
  // The modules' objects live for ever, so no collection need walk them, now or during an edit.
  pyodide.runPython("import gc; gc.disable()");
  // Python imports from a zip file only what it needs, but no extension module, and NumPy has those.
  pyodide.unpackArchive(numpy, "zip", { extractDir: pyodide.runPython("import site; site.getsitepackages()[0]") });
  pyodide.FS.writeFile("/scatter_ref.zip", new Uint8Array(ours));
  pyodide.runPython("import sys; sys.path.insert(0, '/scatter_ref.zip')");
  answer = pyodide.pyimport("bridge").answer;
  pyodide.runPython("gc.freeze(); gc.enable()");
  postMessage({ ready: true });
}

onmessage = async ({ data }) => {
  if (!answer) return start(data).catch((error) => postMessage({ failed: String(error) }));
  try {
    postMessage({ reply: answer(data) });
  } catch (error) {
    const cause = String(error.message).trim().split("\n").pop();
    postMessage({ fault: cause, isFatal: error.name !== "PythonError" });
  }
};
