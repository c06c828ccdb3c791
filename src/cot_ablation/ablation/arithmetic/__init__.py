"""What written or evident sums add to the general reading: other numbers, wrong sums and other stories."""
