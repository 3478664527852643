package syzdiff.prog.syzlang;

/** The kinds of token, each with the words that error messages use for it. */
enum Token {
  NAME("a name"),
  NUMBER("a number"),
  STRING("a string"),
  OPEN_PAREN("'('"),
  CLOSE_PAREN("')'"),
  OPEN_BRACKET("'['"),
  CLOSE_BRACKET("']'"),
  OPEN_BRACE("'{'"),
  CLOSE_BRACE("'}'"),
  COMMA("','"),
  COLON("':'"),
  ASSIGN("'='"),
  OR("'||'"),
  EQUAL("'=='"),
  NOT_EQUAL("'!='"),
  AND("'&'"),
  STRAY("a character that has no meaning here"),
  END_OF_LINE("the end of the line"),
  END_OF_FILE("the end of the file");

  private final String words;

  Token(String words) {
    this.words = words;
  }

  @Override
  public String toString() {
    return words;
  }
}
