# Like familiarity, but a prior state counts more the higher its value.
include: familiarity
parts:
  classifier: {sharpness: 4}
