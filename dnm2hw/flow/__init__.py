"""Running the tools: emit, simulate, prove, synthesise, place and route."""
