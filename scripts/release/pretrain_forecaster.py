"""Simulate varied ordinary rooms, and train the shipped forecaster's network on them.

Usage: python scripts/release/pretrain_forecaster.py WORK_FOLDER

It needs PyTorch (`pip install torch`) and the US weather files that come with the engine.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from heatbench.base.progress import progress
from heatbench.model.forecast.direct.features.habits import habits
from heatbench.model.forecast.direct.features.matrix import features, usual_size_k
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.network import Network
from heatbench.model.forecast.direct.pretrained import PRETRAINED_FILE, Encoding, Pretrained, raw_inputs
from scripts.release.pretraining_logs import finer, random_log
from scripts.release.pretraining_rooms import simulate

LOGS, ORIGINS_A_LOG, LEADS_AN_ORIGIN = 10_000, 240, 2
SHARE_PAST_8_H = 0.12
WIDTH, BLOCKS = 128, 4
EPOCHS, BATCH, LEARNING_RATE, WEIGHT_DECAY = 3, 1024, 3e-3, 0.15
UNUSED = ("humidity_above_24h_mean_pct", "weekday_then")  # not simulated; and true of our occupants alone


def examples(sites: list[list[pd.DataFrame]]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The features' names; then raw inputs, changes in usual sizes, and weights that make each log count alike."""
    random, parts = np.random.default_rng(0), []
    sites = [list(map(finer, site)) for site in sites]
    with progress("Making logs", LOGS) as advance:
        for number in range(LOGS):
            room = random_log(sites[number % len(sites)], random)
            line = Timeline(room, pd.Timedelta("24h") // room.step, None)
            origins = random.choice(np.flatnonzero(~np.isnan(line.actual_c)), ORIGINS_A_LOG)
            far, lead = random.random((2, ORIGINS_A_LOG, LEADS_AN_ORIGIN))
            leads = 1 + (lead**1.3 * np.where(far < SHARE_PAST_8_H, line.ahead, line.ahead // 3)).astype(int)
            found = features(line, origins, leads) | habits(line, origins, leads)
            names, size_k = [name for name in found if name not in UNUSED], usual_size_k(found)
            change = ((line.actual_c[origins[:, None] + leads] - line.last_c[origins, None]) / size_k).ravel()
            raw, weights = raw_inputs(found, names).astype(np.float16), (size_k / size_k.mean()).ravel()
            parts.append([part[~np.isnan(change)] for part in (raw, change.astype(np.float32), weights)])
            advance()
    return names, *map(np.concatenate, zip(*parts, strict=True))


def encoding_of(raw: np.ndarray) -> Encoding:
    sample = raw[:: max(1, len(raw) // 50_000)].astype(np.float32)
    scales, missing, flagged = np.nanquantile(np.abs(sample), 0.8, axis=0).clip(0.05), np.isnan(sample).T, []
    for at, column in enumerate(missing):
        if column.mean() > 0.01 and all((column ^ missing[other]).mean() > 0.015 for other in flagged):
            flagged.append(at)
    uncentred = Encoding(scales.astype(np.float32), np.array(flagged), np.zeros(1, np.float32))
    return Encoding(uncentred.scales, uncentred.flagged, uncentred(sample).mean(axis=0))


def trained(inputs: torch.Tensor, change: torch.Tensor, weights: torch.Tensor) -> Network:
    """`Network`'s layers, with the least weighted absolute error."""
    torch.manual_seed(0)
    first, last = torch.nn.Linear(inputs.shape[1], WIDTH), torch.nn.Linear(WIDTH, 1)
    opening, closing = ([torch.nn.Linear(width, WIDTH) for _ in range(BLOCKS)] for width in (WIDTH, WIDTH // 2))
    parameters = list(torch.nn.ModuleList([first, *opening, *closing, last]).parameters())
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(inputs)).split(BATCH)]
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, len(batches), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    with progress("Training", len(batches)) as advance:
        for rows in batches:
            with torch.autocast("cpu", torch.bfloat16):
                state = first(inputs[rows])
                for opens, closes in zip(opening, closing, strict=True):
                    state = state + closes(torch.nn.functional.glu(opens(state)))
                answer = last(state)[:, 0]
            optimiser.zero_grad()
            ((answer.float() - change[rows]).abs() * weights[rows]).mean().backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1)
            optimiser.step()
            schedule.step()
            advance()

    def matrix(layer: torch.nn.Linear) -> np.ndarray:
        return torch.vstack([layer.weight.T, layer.bias]).detach().numpy()

    stacks = (np.stack(list(map(matrix, layers))) for layers in (opening, closing))
    return Network(matrix(first), *stacks, matrix(last))


def main() -> None:
    names, raw, change, weights = examples(simulate(Path(sys.argv[1])))
    encoding = encoding_of(raw)
    pieces = (torch.from_numpy(encoding(rows.astype(np.float32))).bfloat16() for rows in np.array_split(raw, 100))
    network = trained(torch.cat(list(pieces)), torch.from_numpy(change), torch.from_numpy(weights))
    Pretrained(names, encoding, network).save(PRETRAINED_FILE)


if __name__ == "__main__":
    main()
