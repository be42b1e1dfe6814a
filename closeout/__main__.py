from closeout.cli.main import main

main()
