// Calls a pseudo-call with nine arguments, which on amd64 it may take fewer of.
#pragma once

#define PSEUDO_CALL(function, ...) \
	({ long (*volatile call)(long, long, long, long, long, long, long, long, long) = (void *)function; call(__VA_ARGS__); })
