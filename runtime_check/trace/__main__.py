from runtime_check.trace.command import main

main()
