/**
 * Reads kernel C without a compiler, for every family: functions and initialisers as trees, and the
 * values of macros. Code that it cannot parse is skipped. Start at {@link CUnit}.
 */
@NullMarked
package syzdiff.describe.c;

import org.jspecify.annotations.NullMarked;
