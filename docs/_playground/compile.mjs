// node compile.mjs PYODIDE STDLIB FOLDER OPTIMIZE puts a .pyc beside each module in the folder.
import { pathToFileURL } from "node:url";

const [runtime, stdLibURL, root, optimize] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide({ stdLibURL });
pyodide.mountNodeFS("/sources", root);
const isCompiled = pyodide.runPython(`
from compileall import compile_dir
from py_compile import PycInvalidationMode

# A timestamp would make equal sources give different bytes.
undated = PycInvalidationMode.UNCHECKED_HASH
compile_dir("/sources", ddir="", legacy=True, quiet=1, optimize=${optimize}, invalidation_mode=undated)
`);
process.exitCode = isCompiled ? 0 : 1;
