// Inflates standard input into the file that is standard output.
#include <stdio.h>

#include "pseudo/inflate.h"

int main(void)
{
	static uint8_t input[4 << 20];
	return !inflate_to_file(input, fread(input, 1, sizeof(input), stdin), 1);
}
