package syzdiff.prog.api;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Public only so that another package of syz-diff can use it. It may change in any release. */
@Documented
@Retention(RetentionPolicy.CLASS)
public @interface Internal {}
