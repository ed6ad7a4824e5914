from ucphrase_index.cli import main

main()
