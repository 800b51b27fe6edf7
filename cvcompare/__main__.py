from cvcompare.cli import main

main()
