"""From the files on disk to the policies that are served."""
