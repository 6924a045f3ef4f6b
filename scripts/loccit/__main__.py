# Not through `loccit.cli`: after `cp -R` over an older copy, its `cli/` folder hides `cli.py`.
from loccit._cli.root import main

if __name__ == "__main__":
    main()
