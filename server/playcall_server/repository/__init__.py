"""From the files in folders and buckets to the policies that are served."""
