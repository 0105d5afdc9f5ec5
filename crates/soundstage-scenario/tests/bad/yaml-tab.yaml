steps:
	- run: ls
