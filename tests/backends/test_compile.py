"""Every instantiation compiles for real GPUs, with the options that CuPy gives. This needs no driver."""

import re

import pytest

from scatter_ref.backends.gpu import launch
from tests.backends.emulator.build import INSTANTIATIONS

nvrtc = pytest.importorskip("cuda.bindings.nvrtc", reason="NVRTC comes with the test extra, on Linux")

CUPY_OPTIONS = ("-ftz=true", "--device-as-default-execution-space")


def compile_kernels(code, names, architecture):
    """Give the PTX and the binary."""
    _, program = nvrtc.nvrtcCreateProgram(code.encode(), b"kernels.cu", 0, [], [])
    for name in names:
        nvrtc.nvrtcAddNameExpression(program, name.encode())
    options = [option.encode() for option in (*launch.OPTIONS, *CUPY_OPTIONS, f"-arch={architecture}")]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)

    def output(what):
        buffer = bytearray(getattr(nvrtc, f"nvrtcGet{what}Size")(program)[1])
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer

    log = output("ProgramLog").decode().strip("\0 \n")
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS and not log, log
    return output("PTX").decode(), output("CUBIN")


def inexact_instructions(ptx):
    """Those that flush subnormals, fuse two roundings into one or approximate."""
    return set(re.findall(r"\b(?:[\w.]+\.(?:ftz|approx)\b[\w.]*|(?:fma|mad)\.[\w.]*f\d\d)", ptx))


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_every_instantiation_compiles_to_exact_instructions(architecture):
    ptx, binary = compile_kernels(launch.source(), INSTANTIATIONS, architecture)
    assert binary.startswith(b"\x7fELF")
    assert ptx.count(".entry ") == len(INSTANTIATIONS)
    assert not inexact_instructions(ptx)
    # A thread's private copy of an address, which has 3 KB, would cost more than its work.
    assert ".local" not in ptx


def test_ordinary_float_code_is_caught():
    code = "__global__ void naive(float* x, double* y) { x[0] += x[1]; y[0] += y[1] * y[2]; }"
    ptx, _ = compile_kernels(code, ["naive"], "sm_75")
    assert inexact_instructions(ptx) == {"add.ftz.f32", "fma.rn.f64"}
