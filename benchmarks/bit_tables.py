"""Test accuracy on generated tables of bits, each with 12,800 rows, of which 30% are test rows."""

import argparse

import numpy as np

import dnm2hw

ROWS = 12_800


def compared(bits):
    """Whether the first half, read as a number with its highest bit first, exceeds the second."""
    first, second = np.hsplit(bits, 2)
    deciding = (first != second).argmax(axis=1)[:, None]
    return np.take_along_axis(first > second, deciding, axis=1)[:, 0]


def top_bit_of_sum(bits):
    """Of the two halves, without the carry out of it."""
    first, second = np.hsplit(bits, 2)
    carry = compared(np.hstack([first[:, 1:], 1 - second[:, 1:]]))
    return first[:, 0] ^ second[:, 0] ^ carry


def majority(bits):
    return 2 * bits.sum(axis=1) > bits.shape[1]


def near_half(bits):
    return np.abs(2 * bits.sum(axis=1) - bits.shape[1]) <= 0.7 * np.sqrt(bits.shape[1])


TABLES = (compared, 40), (compared, 200), (top_bit_of_sum, 32), (top_bit_of_sum, 128), (majority, 33), (near_half, 32)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-luts", type=int)
    budget, scores = parser.parse_args().max_luts, []
    for function, inputs in TABLES:
        bits = np.random.default_rng(inputs).integers(0, 2, (ROWS, inputs))
        labels, cut = function(bits).astype(int), int(0.7 * ROWS)
        classifier = dnm2hw.DendriticClassifier(max_luts=budget).fit(bits[:cut], labels[:cut])
        scores.append(classifier.score(bits[cut:], labels[cut:]))
        print(f"{function.__name__}, {inputs} inputs: {scores[-1]:.4f}", flush=True)
    print(f"mean: {np.mean(scores):.4f}")
