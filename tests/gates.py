"""A netlist evaluated node by node, without any tool."""

import numpy as np

from dnm2hw.netlist.gates import Gate, KeptLut, Pin


def outputs_of(netlist, codes, rows):
    """The number on each output port, for the `codes` of each input port by its name."""
    values = {0: np.zeros(rows, np.int64)}

    def value(bit):
        return values[bit >> 1] ^ bit & 1

    for index in netlist.live:
        match netlist.gates.nodes[index]:
            case Pin(port, position):
                values[index] = codes[port] >> position & 1
            case Gate(operator, left, right):
                values[index] = value(left) & value(right) if operator == "&" else value(left) ^ value(right)
            case KeptLut(inputs, table):
                assert len(inputs) <= netlist.gates.lut_inputs
                entries = sum(value(bit) << at for at, bit in enumerate(inputs))
                values[index] = np.array([table >> entry & 1 for entry in entries.tolist()])
    return np.array(
        [
            sum(value(bit) << at for at, bit in enumerate(word)) - (port.signed * value(word[-1]) << port.width)
            for port, word in netlist.outputs.items()
        ]
    )
