import sys

from reflectlab.cli.main import main

sys.exit(main())
