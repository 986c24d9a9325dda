"""Speed and memory as ratios. Each side is measured in turn with the other, in one run."""
