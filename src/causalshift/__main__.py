from causalshift.cli import main

main()
