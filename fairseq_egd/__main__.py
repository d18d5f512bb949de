import sys

from fairseq_egd.cli.main import main

sys.exit(main())
