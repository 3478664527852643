package syzdiff.kernel.build;

import com.google.common.collect.ImmutableSortedMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * The compiler of a build, and the variables that the user passes to make.
 *
 * @param compiler the family that {@code variables} select
 * @param variables such as {@code LLVM=1} or {@code CC=clang-19}, sorted by name
 */
@Internal
public record BuildTools(KernelCompiler compiler, Map<String, String> variables) {
  private static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*+)=(.*+)");
  private static final Pattern PROGRAM = Pattern.compile("[\\w.+-]++|/[\\w.+/-]++");

  /** They would move the build out of the cache, or build something else than an x86-64 kernel. */
  private static final Set<String> RESERVED =
      Set.of("O", "M", "ARCH", "MAKE", "KBUILD_OUTPUT", "KBUILD_EXTMOD", "KCONFIG_CONFIG");

  public BuildTools {
    variables = ImmutableSortedMap.copyOf(variables);
  }

  /** Whether a word of a command line has the form {@code NAME=value}. */
  public static boolean isAssignment(String word) {
    return ASSIGNMENT.matcher(word).matches();
  }

  /**
   * @param compiler a program such as {@code clang-19}; null leaves the choice to the variables
   * @param assignments as they would be written after {@code make}
   */
  public static BuildTools parse(@Nullable String compiler, List<String> assignments) {
    Map<String, String> variables = new HashMap<>();
    for (String word : assignments) {
      Matcher assignment = ASSIGNMENT.matcher(word);
      if (!assignment.matches()) {
        throw new UserException(
            "\"%s\" is neither an option nor a make variable such as LLVM=1. Patches follow -patch."
                .formatted(word));
      }
      if (RESERVED.contains(assignment.group(1))) {
        throw new UserException(
            "%s cannot be set: syz-diff builds whole x86-64 kernels in its own cache."
                .formatted(assignment.group(1)));
      }
      variables.put(assignment.group(1), assignment.group(2));
    }
    if (compiler != null && variables.put("CC", spelt(compiler)) != null) {
      throw new UserException("name the compiler once, with -compiler or with CC=.");
    }
    String program = new BuildTools(KernelCompiler.GCC, variables).program();
    if (!PROGRAM.matcher(program).matches()) {
      throw new UserException(
          "the compiler \"%s\" must be one program, in PATH or with a full path. For ccache, pass -ccache."
              .formatted(program));
    }
    KernelCompiler family =
        program.substring(program.lastIndexOf('/') + 1).contains("clang")
            ? KernelCompiler.CLANG
            : KernelCompiler.GCC;
    // Saying what is the default anyway must not lead to another kernel in the cache.
    if (variables.equals(Map.of("CC", family.program()))) {
      variables.clear();
    }
    return new BuildTools(family, variables);
  }

  /** The two plain names may be written in either case. */
  private static String spelt(String compiler) {
    return Stream.of(KernelCompiler.values())
        .map(KernelCompiler::program)
        .filter(compiler::equalsIgnoreCase)
        .findFirst()
        .orElse(compiler);
  }

  /** The C compiler that Kbuild will run. */
  String program() {
    return tool("CC", "clang", compiler.program());
  }

  String linker() {
    return tool("LD", "ld.lld", "ld");
  }

  /** As in Kbuild, {@code LLVM} is a folder if it ends in a slash, and a suffix after a dash. */
  private String tool(String variable, String ofLlvm, String usual) {
    String llvm = variables.getOrDefault("LLVM", "");
    String implied =
        llvm.isEmpty()
            ? variables.getOrDefault("CROSS_COMPILE", "") + usual
            : (llvm.endsWith("/") ? llvm : "") + ofLlvm + (llvm.startsWith("-") ? llvm : "");
    return variables.getOrDefault(variable, implied);
  }

  /** The variables of every make command. */
  List<String> makeArguments() {
    Map<String, String> all = new LinkedHashMap<>();
    all.put("CC", program());
    all.put("KCFLAGS", compiler.speedFlags());
    // Set, if empty, it keeps a repository that the cache lies in out of the version.
    all.put("LOCALVERSION", "");
    variables.forEach((name, value) ->
        all.put(name, name.equals("KCFLAGS") ? compiler.speedFlags() + " " + value : value));
    return all.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList();
  }
}
