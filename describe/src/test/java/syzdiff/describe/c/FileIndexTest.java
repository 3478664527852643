package syzdiff.describe.c;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.describe.c.CExpression.Initialiser.Item;
import syzdiff.describe.c.CExpression.Invocation;
import syzdiff.describe.c.CExpression.Literal;
import syzdiff.describe.c.CExpression.Name;
import syzdiff.patchfocus.source.Kconfig;

class FileIndexTest {
  private static final Kconfig CONFIG = new Kconfig(Map.of("CONFIG_ON", "y"));
  private static final String BRANCHES =
      """
      #define OWN
      void f(void) {
      #ifdef CONFIG_OFF
        off();
      #elif IS_ENABLED(CONFIG_ON) && defined(OWN)
        on();
      #else
        neither();
      #endif
      }
      """;

  @Test
  void theConfigChoosesAmongBranches() {
    assertThat(calls(BRANCHES, CONFIG)).containsExactly("on");
  }

  @Test
  void withoutAConfigEveryOptionIsOn() {
    assertThat(calls(BRANCHES, Kconfig.EMPTY)).containsExactly("off");
  }

  @Test
  void aCommentThatStartsInADirectiveHidesNoFunction() {
    String text =
        """
        #define GLOB "/*"
        #define LIMIT 4 /* at most (see
                         * below */
        void f(void) __releases(lock) { work(); }
        """;

    assertThat(calls(text, CONFIG)).containsExactly("work");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int (*next)(void) = 0;",
        "asm volatile(\"\" : : : \"memory\");",
        "x = ({ int y = 1; y; });",
        "x = (int (*)(void))y;"
      })
  void aStatementThatIsNotUnderstoodCostsNoOther(String odd) {
    String text = "void f(void) { if (a()) %s else b(); c(); }".formatted(odd);

    assertThat(calls(text, CONFIG)).containsExactly("a", "b", "c");
  }

  @Test
  void anArgumentThatIsNotUnderstoodLeavesTheCall() {
    assertThat(calls("int f(void) { return a(1.5 @, b()); }", CONFIG)).containsExactly("a", "b");
  }

  @Test
  void loopsKeepTheirHeads() {
    List<CStatement> loops =
        body(
                """
                void f(void) {
                  for (int i = 0; i < n; i++) a();
                  do b(); while (more);
                  nla_for_each_nested(attr, nest, rest) c();
                }
                """,
                CONFIG)
            .statements();

    assertThat(loops).hasSize(3);
    assertThat(loops.get(0))
        .isInstanceOfSatisfying(
            CStatement.Loop.class,
            loop ->
                assertThat(List.of(loop.test(), loop.step()))
                    .containsExactly(
                        new CExpression.Binary("<", new Name("i"), new Name("n")),
                        new CExpression.Increment("+", new Name("i"))));
    assertThat(loops.get(1))
        .isInstanceOfSatisfying(
            CStatement.DoLoop.class, loop -> assertThat(loop.test()).isEqualTo(new Name("more")));
    assertThat(loops.get(2))
        .isInstanceOfSatisfying(
            CStatement.MacroLoop.class, loop -> assertThat(loop.head().arguments()).hasSize(3));
  }

  @Test
  void anInitialiserKeepsItsDesignators() {
    String text =
        """
        struct ops ops = { .policy = { 9 } };
        static const struct nla_policy policy[MAX + 1] __read_mostly = {
          [FIRST] = { .len = 4 },
          [2 ... 5] = 6,
          7,
        };
        """;

    assertThat(index(text, CONFIG).initialiser("policy").orElseThrow().items())
        .containsExactly(
            new Item(
                null,
                new Name("FIRST"),
                new CExpression.Initialiser(List.of(new Item("len", null, new Literal(4))))),
            new Item(null, new Literal(2), new Literal(6)),
            new Item(null, null, new Literal(7)));
  }

  private static FileIndex index(String text, Kconfig config) {
    return new FileIndex(CTokens.of(text, new Conditionals(config)));
  }

  private static CStatement.Block body(String text, Kconfig config) {
    return index(text, config).function("f", null).orElseThrow().body();
  }

  private static List<String> calls(String text, Kconfig config) {
    return body(text, config)
        .expressions()
        .filter(Invocation.class::isInstance)
        .map(call -> ((Invocation) call).name())
        .toList();
  }
}
