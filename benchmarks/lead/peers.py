"""What a user would pick instead, as Verilog: a CART tree, and boosted trees with quantised leaves (TreeLUT's method).

Both get bit-level comparators, full-adder trees and a sweep over input precision, so that what
is compared is the model and not a careless lowering.
"""

import itertools
import json

import numpy as np
import xgboost
from sklearn.tree import DecisionTreeClassifier


class Module:
    def __init__(self, widths):
        self.widths, self.lines, self.known, self.cost = widths, [], {}, 0.0

    def wire(self, text, width=1, cost=0.0):
        if text not in self.known:
            self.known[text] = f"n{len(self.known)}"
            self.lines.append(f"wire [{width - 1}:0] {self.known[text]} = {text};")
            self.cost += cost
        return self.known[text]

    def at_least(self, column, threshold):
        if not 0 < threshold < 1 << self.widths[column]:
            return "1'b1" if threshold <= 0 else "1'b0"
        low = (threshold & -threshold).bit_length() - 1
        text = f"x{column}[{low}]"
        for bit in range(low + 1, self.widths[column]):
            text = f"(x{column}[{bit}] {'&' if threshold >> bit & 1 else '|'} {text})"
        return self.wire(text, cost=(self.widths[column] - low - 1) / 2.5)

    def total(self, terms, constant, width):
        """The sum of `constant` and (bit, power of two) terms, by full adders."""
        columns = [["1'b1"] * (constant >> at & 1) + [b for b, p in terms if p == at] for at in range(width)] + [[]]
        for at, bits in enumerate(columns[:width]):
            while len(bits) > 1:
                a, b, c = bits.pop(0), bits.pop(0), bits.pop(0) if bits else "1'b0"
                bits.append(self.wire(f"{a} ^ {b} ^ {c}", cost=1))
                columns[at + 1].append(self.wire(f"({a} & {b}) | ({c} & ({a} | {b}))", cost=1))
        return self.wire("{" + ", ".join(bits[0] if bits else "1'b0" for bits in columns[width - 1 :: -1]) + "}", width)

    def argmax(self, scores, width):
        entries = [(score, str(index)) for index, score in enumerate(scores)]
        while len(entries) > 1:
            winners = []
            for (a, i), (b, j) in zip(entries[::2], entries[1::2], strict=False):
                more = "1'b0"
                for bit in range(width):
                    more = f"(({b}[{bit}] ^ {a}[{bit}]) ? {b}[{bit}] : {more})"
                more = self.wire(more, cost=width)
                winners.append((self.wire(f"{more} ? {b} : {a}", width, width), self.wire(f"{more} ? {j} : {i}", 6, 1)))
            entries = winners + entries[len(winners) * 2 :]
        return entries[0][1]

    def vote(self, terms, biases):
        """argmax over classes; with one class, whether its sum is positive."""
        if len(terms) == 1:
            reach = sum(1 << power for _, power in terms[0])
            if biases[0] > 0 or biases[0] + reach <= 0:
                return str(int(biases[0] > 0))
            top = max(1 - biases[0], reach).bit_length()
            return self.total(terms[0], (1 << top) + biases[0] - 1, top + 1) + f"[{top}]"
        biases = [bias - min(biases) for bias in biases]
        width = max(
            1,
            *(
                (bias + sum(1 << p for _, p in leaves)).bit_length()
                for leaves, bias in zip(terms, biases, strict=False)
            ),
        )
        return self.argmax(
            [self.total(leaves, bias, width) for leaves, bias in zip(terms, biases, strict=False)], width
        )

    def verilog(self, result, classes):
        ports = "".join(f"input [{width - 1}:0] x{i}, " for i, width in enumerate(self.widths))
        head = f"module top({ports}output [{(classes - 1).bit_length() - 1}:0] y);"
        return "\n".join([head, *self.lines, f"assign y = {result};", "endmodule\n"])


def coarse(codes, widths, bits):
    shifts = np.maximum(0, np.array(widths) - bits)
    return codes >> shifts, [int(shift) for shift in shifts]


def cart(train, labels, test, widths, classes):
    """Yield (setting, estimated LUTs, predictions for `test`, Verilog)."""
    for bits, leaves in itertools.product((1, 2, 3, 4, 5, 6, 8), sorted({round(1.3**i) for i in range(3, 27)})):
        rough, shifts = coarse(train, widths, bits)
        model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(rough, labels)
        module = Module(widths)
        text = module.verilog(subtree(module, model, shifts, 0), classes)
        yield f"cart bits={bits} leaves={leaves}", module.cost, model.predict(coarse(test, widths, bits)[0]), text


def subtree(module, model, shifts, at):
    tree = model.tree_
    if tree.feature[at] < 0:
        return str(model.classes_[tree.value[at].argmax()])
    low, high = (subtree(module, model, shifts, side[at]) for side in (tree.children_left, tree.children_right))
    if low == high:
        return low
    above = module.at_least(tree.feature[at], (int(tree.threshold[at]) + 1) << shifts[tree.feature[at]])
    return module.wire(f"{above} ? {high} : {low}", 6, 0.4 * (len(model.classes_) - 1).bit_length() ** 0.7)


def boosted(train, labels, test, widths, classes):
    """Yield as `cart` does. A two-class model's bias is tuned on the training rows after rounding."""
    both = np.vstack([train, test])
    groups = 1 if classes == 2 else classes
    rounds = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32) + ((48, 64) if groups == 1 else ())
    for bits, depth, rate in itertools.product((1, 2, 3, 4, 6, 8), (2, 3, 4, 5), (0.4, 0.8)):
        rough, shifts = coarse(train, widths, bits)
        goal = {"objective": "binary:logistic"} if groups == 1 else {"objective": "multi:softmax", "num_class": classes}
        settings = {"max_depth": depth, "eta": rate, "base_score": 0.5, "nthread": 1, **goal}
        booster = xgboost.train(settings, xgboost.DMatrix(rough, labels), rounds[-1])
        trees = [leaves_of(json.loads(dump), shifts, both) for dump in booster.get_dump(dump_format="json")]
        for count, leaf_bits in itertools.product(rounds, (1, 2, 3, 4)):
            used = trees[: count * groups]
            if len(used) * leaf_bits * depth > 4000:
                continue
            step = max(tree[2] - tree[1] for tree in used) / ((1 << leaf_bits) - 1) or 1.0
            module, terms = Module(widths), [[] for _ in range(groups)]
            biases = [round(sum(tree[1] for tree in used[group::groups]) / step) for group in range(groups)]
            scores = np.tile(biases, (len(both), 1))
            for index, (root, least, _, values) in enumerate(used):
                scores[:, index % groups] += np.round((values - least) / step).astype(int)
                for power in range(leaf_bits):
                    bit = leaf_bit(module, root, least, step, power)
                    if bit != "1'b0":
                        terms[index % groups].append((bit, power))
            seen, scores = scores[: len(train)], scores[len(train) :]
            if groups == 1:
                shift = max(range(-6, 7), key=lambda by: ((seen[:, 0] + by > 0) == labels).sum())
                biases, scores = [biases[0] + shift], scores + shift
            text = module.verilog(module.vote(terms, biases), classes)
            predicted = (scores[:, 0] > 0).astype(int) if groups == 1 else scores.argmax(1)
            setting = f"boosted bits={bits} depth={depth} rate={rate} rounds={count} leaf_bits={leaf_bits}"
            yield setting, module.cost, predicted, text


def leaves_of(dump, shifts, test):
    """(tree as nested tuples, least leaf, greatest leaf, leaf value of each test row)."""
    if "leaf" in dump:
        return dump["leaf"], dump["leaf"], dump["leaf"], np.full(len(test), dump["leaf"], float)
    children = {child["nodeid"]: child for child in dump["children"]}
    low, high = (leaves_of(children[dump[side]], shifts, test) for side in ("yes", "no"))
    column = int(dump["split"][1:])
    threshold = int(np.ceil(dump["split_condition"])) << shifts[column]
    values = np.where(test[:, column] >= threshold, high[3], low[3])
    return (column, threshold, low[0], high[0]), min(low[1], high[1]), max(low[2], high[2]), values


def leaf_bit(module, tree, least, step, power):
    if not isinstance(tree, tuple):
        return f"1'b{round((tree - least) / step) >> power & 1}"
    low, high = (leaf_bit(module, side, least, step, power) for side in tree[2:])
    return low if low == high else module.wire(f"{module.at_least(*tree[:2])} ? {high} : {low}", cost=0.4)
