package syzdiff.prog.generation;

import syzdiff.prog.types.Resource;

/**
 * A resource that an earlier call made.
 *
 * @param creator the position of that call; resources that share it are siblings
 */
record Variable(int number, Resource kind, int creator) {}
