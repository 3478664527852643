/**
 * Holds each parser to one rule: any input is refused with a message or gives a sound result, in
 * linear time. Start at {@link Check}. Each parser's check lies in that parser's own package.
 */
package syzdiff.checks;
