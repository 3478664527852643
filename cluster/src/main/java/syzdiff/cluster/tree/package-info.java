/**
 * The git repository that series apply to: fetching trees into it, and finding a series' base.
 * Start at {@link BaseFinder}.
 */
@NullMarked
package syzdiff.cluster.tree;

import org.jspecify.annotations.NullMarked;
