from runtime_check.cli import main

main()
