from leakcheck.cli import main

main(prog_name="leakcheck")
