"""Former names."""

from dnm2hw.report.pictures import picture_files as picture_files
from dnm2hw.report.pictures import pictures as pictures
