package syzdiff.prog.syzlang;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.syzlang.Declaration.Member;

/**
 * What a C compiler needs in order to give values to the constants of one description file.
 *
 * @param headers the paths of its {@code include} lines
 * @param defines the C expression of each defined name
 * @param names its call numbers, and the names that it uses as constants: those that begin with a
 *     capital or an underscore, and are neither declared in the folder nor template parameters
 */
public record ConstantUses(
    String file, List<String> headers, Map<String, String> defines, Set<String> names) {
  private static final Pattern INCLUDE = Pattern.compile("(?m)^include[ \\t]*<([^<>\\n]+)>");
  private static final Pattern CONSTANT = Pattern.compile("(?!PTR_SIZE$)[A-Z_]\\w+");

  /**
   * Reads the descriptions in a folder.
   *
   * @throws syzdiff.prog.error.UserException if there are none, or they have syntax errors
   */
  public static List<ConstantUses> in(Path folder) {
    Diagnostics diagnostics = new Diagnostics();
    Map<SourceFile, List<Declaration>> files = new LinkedHashMap<>();
    for (SourceFile source : DescriptionFiles.readFolder(folder)) {
      if (!source.holdsConstants()) {
        files.put(source, Parser.parse(source, true, diagnostics).declarations());
      }
    }
    diagnostics.failOnErrors();
    Set<String> declared = new HashSet<>();
    files.values().stream()
        .flatMap(List::stream)
        .filter(declaration -> !(declaration instanceof Declaration.Define))
        .forEach(declaration -> declared.add(declaration.name()));
    List<ConstantUses> uses = new ArrayList<>();
    files.forEach((source, declarations) -> uses.add(of(source, declarations, declared)));
    return uses;
  }

  private static ConstantUses of(
      SourceFile source, List<Declaration> declarations, Set<String> declared) {
    Map<String, String> defines = new LinkedHashMap<>();
    Set<String> names = new TreeSet<>();
    for (Declaration declaration : declarations) {
      if (declaration instanceof Declaration.Define define) {
        defines.put(define.name(), define.expression());
      }
      mentions(declaration).filter(name -> !declared.contains(name)).forEach(names::add);
    }
    List<String> headers = INCLUDE.matcher(source.text()).results().map(m -> m.group(1)).toList();
    return new ConstantUses(source.name(), headers, defines, names);
  }

  private static Stream<String> mentions(Declaration declaration) {
    return switch (declaration) {
      case Declaration.Define define -> Stream.of(define.name());
      case Declaration.Flags flags -> inTerms(flags.values());
      case Declaration.Resource resource -> inTerms(resource.specialValues());
      case Declaration.Alias alias ->
          inTerm(alias.body()).filter(name -> !alias.parameters().contains(name));
      case Declaration.Aggregate aggregate ->
          Stream.concat(inMembers(aggregate.members()), inTerms(aggregate.attributes()))
              .filter(name -> !aggregate.parameters().contains(name));
      case Declaration.Call call ->
          Stream.concat(
              Stream.of(call.name().split("\\$", 2)[0])
                  .filter(name -> !name.startsWith("syz_"))
                  .map(name -> "__NR_" + name),
              Stream.concat(inMembers(call.args()), inTerms(call.attributes())));
    };
  }

  private static Stream<String> inMembers(List<Member> members) {
    return members.stream()
        .flatMap(member -> Stream.concat(inTerm(member.type()), inTerms(member.attributes())));
  }

  private static Stream<String> inTerms(List<Term> terms) {
    return terms.stream().flatMap(ConstantUses::inTerm);
  }

  private static Stream<String> inTerm(Term term) {
    return switch (term) {
      case Term.Name name ->
          Stream.concat(
              Stream.of(name.name()).filter(CONSTANT.asMatchPredicate()), inTerms(name.options()));
      case Term.Chain chain -> inTerms(chain.links());
      case Term.Binary binary -> inTerms(List.of(binary.left(), binary.right()));
      case Term.Numeral unused -> Stream.empty();
      case Term.Text unused -> Stream.empty();
    };
  }
}
