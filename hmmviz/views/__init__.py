"""The views of the library, a folder for each feature: its pictures, its words and its messages."""
