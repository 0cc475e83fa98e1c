import sys

from hmmviz.cli import main

sys.exit(main())
