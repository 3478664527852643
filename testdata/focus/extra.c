/* No build of the miniature kernel includes this file. */
int extra(void)
{
	return 5;
}
