package syzdiff.patchfocus.flow;

import syzdiff.patchfocus.binary.Symbol;

/**
 * An instruction that leads, or may lead, to some function.
 *
 * @param depth the fewest branches between the caller's entry and the instruction
 * @param penalty what is added to the distance because the link is not certain
 */
record Link(Symbol caller, long address, int depth, int penalty) {
  Link withPenalty(int extra) {
    return new Link(caller, address, depth, extra);
  }
}
