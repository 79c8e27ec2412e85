"""Measures a Connect Four network as PyTorch modules, and the device's peak. Prints JSON.

The modules get every help that PyTorch usually gets: channels-last layout, cuDNN's benchmarking, a
fused optimiser, and CUDA graphs when compiled. Their inputs are already on the device, and their
outputs stay there.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn

PLANES, ROWS, COLUMNS, ACTIONS = 6, 6, 7, 7
WARM_UP_CALLS = 5
TIMED_SECONDS = 2.0


def convolution(inputs: int, outputs: int, kernel: int) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, shape: dict[str, int]) -> None:
        super().__init__()
        channels = shape["channels"]
        self.stem = convolution(PLANES, channels, 3)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                convolution(channels, channels, 3),
                nn.ReLU(True),
                convolution(channels, channels, 3),
            )
            for _ in range(shape["blocks"])
        )
        self.head = convolution(channels, shape["head_channels"], 1)
        self.hidden = nn.Linear(shape["head_channels"] * ROWS * COLUMNS, shape["hidden_units"])
        self.output = nn.Linear(shape["hidden_units"], ACTIONS + 1)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        x = self.stem(planes).relu_()
        for block in self.blocks:
            x = (block(x) + x).relu_()
        x = self.head(x).relu_().permute(0, 2, 3, 1).flatten(1)
        return self.output(self.hidden(x).relu_())


class Peer:
    def __init__(self, config: dict[str, Any], device: str, bf16: bool) -> None:
        self.config = config
        self.device = torch.device(device)
        self.bf16 = bf16
        self.on_gpu = self.device.type == "cuda"
        # Most CPUs only emulate half precision.
        self.inference_type = torch.float16 if self.on_gpu else torch.float32

    def calls_a_second(self, work: Callable[[], object]) -> float:
        def call_and_wait(times: int) -> None:
            for _ in range(times):
                work()
            if self.on_gpu:
                torch.cuda.synchronize(self.device)

        call_and_wait(WARM_UP_CALLS)
        start = time.perf_counter()
        calls = 0
        while time.perf_counter() < start + TIMED_SECONDS:
            call_and_wait(20)
            calls += 20
        return calls / (time.perf_counter() - start)

    def peak_tflops(self) -> float:
        """Of a large matrix product on random data."""
        size = 8192 if self.on_gpu else 512
        a, b = torch.randn(2, size, size, device=self.device, dtype=self.inference_type)
        return self.calls_a_second(lambda: a @ b) * 2 * size**3 / 1e12

    def network(self, dtype: torch.dtype, compiled: bool) -> nn.Module:
        network = Network(self.config["network"])
        network.to(self.device, dtype, memory_format=torch.channels_last)
        if compiled:
            network.compile(mode="reduce-overhead")
        return network

    def planes(self, batch: int, dtype: torch.dtype) -> torch.Tensor:
        cells = torch.randint(0, 2, (batch, ROWS, COLUMNS, PLANES), device=self.device)
        return cells.to(dtype).permute(0, 3, 1, 2)

    def evaluations_a_second(self, compiled: bool) -> float:
        batch: int = self.config["self_play"]["parallel_games"]
        network = self.network(self.inference_type, compiled).eval()
        planes = self.planes(batch, self.inference_type)
        with torch.inference_mode():
            return batch * self.calls_a_second(lambda: network(planes))

    def training_samples_a_second(self, compiled: bool) -> float:
        batch: int = self.config["training"]["batch_size"]
        network = self.network(torch.float32, compiled)
        optimizer = torch.optim.AdamW(network.parameters(), lr=1e-4, fused=True)
        planes = self.planes(batch, torch.float32)
        policies = torch.rand(batch, ACTIONS, device=self.device).softmax(1)
        values = torch.rand(batch, device=self.device)

        def step() -> None:
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
                outputs = network(planes).float()
            policy_loss = nn.functional.cross_entropy(outputs[:, :-1], policies)
            (policy_loss + nn.functional.mse_loss(outputs[:, -1].tanh(), values)).backward()
            optimizer.step()
            optimizer.zero_grad()

        return batch * self.calls_a_second(step)

    def rates(self, compiled: bool) -> dict[str, float]:
        return {
            "evaluations_a_second": self.evaluations_a_second(compiled),
            "training_samples_a_second": self.training_samples_a_second(compiled),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="the alphazero section of a config, in JSON")
    parser.add_argument("--device", required=True)
    parser.add_argument("--bf16", action="store_true", help="train in mixed precision")
    args = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    torch.set_num_threads(1)  # Like Agon's learner in the same check.
    peer = Peer(json.loads(args.config.read_text()), args.device, args.bf16)
    figures: dict[str, Any] = {"version": torch.__version__, "peak_tflops": peer.peak_tflops()}
    figures["eager"] = peer.rates(compiled=False)
    try:
        figures["compiled"] = peer.rates(compiled=True)
    except RuntimeError as error:  # torch.compile needs a C++ compiler, which a host may lack.
        figures["compiled"] = {"error": str(error).splitlines()[0]}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
