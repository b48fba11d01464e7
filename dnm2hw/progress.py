"""How the lower layers speak to the user. The command line shows these on stderr; Python users configure logging."""

import logging

log = logging.getLogger("dnm2hw")
