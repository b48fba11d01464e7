"""Amaranth components: the core, the stream wrapper and the UART bridge."""
