from molspace.cli.main import main

main(prog_name="molspace")
