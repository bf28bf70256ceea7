from tendrel_cli.main import run

run()
