"""What PyTorch costs on jumar's `npu`, beside the same work on the CPU.

    python bench/torch_npu_calls.py                                # a small add, and DistilBERT
    torchrun --nproc-per-node 2 bench/torch_npu_calls.py           # DistilBERT under DDP

It needs torch-npu and Transformers. Dropout is off, so that the losses can be compared.
"""

import copy
import os
import time
import timeit
from pydoc_data.topics import topics
from typing import Any

import torch
import torch.distributed as dist
import transformers

MODEL = "distilbert/distilbert-base-uncased"
STEPS, BATCH, LENGTH, ADDS, TURNS = 4, 8, 64, 2000, 31


def microseconds_an_add(device: str) -> float:
    x = torch.ones(4, device=device)

    def adds() -> None:
        for _ in range(ADDS):
            y = x + x
        y.cpu()

    return min(timeit.repeat(adds, number=1, repeat=3)) / ADDS * 1e6


def train(label: str, model: Any, batch: dict[str, Any]) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5)
    losses, start, cpu_start = [], time.perf_counter(), time.process_time()
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = model(**batch).loss
        loss.backward()
        optimizer.step()
        if dist.is_initialized():
            dist.all_reduce(loss := loss.detach(), dist.ReduceOp.AVG)
        losses.append(round(loss.item(), 5))
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    print(f"DistilBERT on {label}: losses {losses} in {wall:.1f} s ({cpu:.1f} s of CPU)")


def main() -> None:
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        MODEL, dropout=0.0, attention_dropout=0.0, seq_classif_dropout=0.0
    ).train()
    tokens = transformers.AutoTokenizer.from_pretrained(MODEL)(
        list(topics.values())[:BATCH],
        max_length=LENGTH,
        truncation=True,
        padding=True,
        return_tensors="pt",
    )
    batch = {**tokens, "labels": torch.arange(BATCH) % 2}
    if "RANK" in os.environ:
        dist.init_process_group("hccl")
        rank, ranks = dist.get_rank(), dist.get_world_size()
        torch.accelerator.set_device_index(rank)
        shared = torch.nn.parallel.DistributedDataParallel(model.to("npu"), device_ids=[rank])
        train(f"rank {rank}", shared, {k: v.chunk(ranks)[rank].to("npu") for k, v in batch.items()})
        dist.destroy_process_group()
        return
    turns = [(microseconds_an_add("npu"), microseconds_an_add("cpu")) for _ in range(TURNS)]
    npu, cpu = sorted(turns, key=lambda turn: turn[0] / turn[1])[TURNS // 2]
    print(f"A small add: {npu:.1f} us on npu, {npu / cpu:.1f} times the CPU's")
    for device in "npu", "cpu":
        train(device, copy.deepcopy(model).to(device), {k: v.to(device) for k, v in batch.items()})


if __name__ == "__main__":
    main()
