from dnm2hw.cli import main

main(prog_name="dnm2hw")
