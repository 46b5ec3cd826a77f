"""Times the GPU back end beside one core and, if it has a GPU build, JAX. Run by scripts/check-gpu."""

import importlib.util
import subprocess
import sys


def jax_step_time(d: int) -> float | None:
    if importlib.util.find_spec("jax") is None:
        return None
    import jax
    import jax_peer

    return jax_peer.Peer(d, 10, 32, "cubic").best_step_time() if jax.default_backend() == "gpu" else None


def main(gpu_check: str) -> None:
    lines = subprocess.check_output([gpu_check, "speed"], text=True).splitlines()
    print("| d | ns per step | × one core | × JAX on the GPU |\n|---|---|---|---|")
    for d, gpu, core in (map(float, line.split()) for line in lines):
        peer = jax_step_time(int(d))
        print(f"| {d:.0f} | {gpu:.3g} | {core / gpu:.0f} | {f'{peer / gpu:.1f}' if peer else 'no JAX with CUDA'} |")


if __name__ == "__main__":
    main(sys.argv[1])
