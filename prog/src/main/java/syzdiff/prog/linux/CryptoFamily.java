package syzdiff.prog.linux;

import java.util.List;
import java.util.Locale;
import syzdiff.prog.random.Dice;

/** The kinds of algorithm that the kernel's crypto API offers to user space, and their names. */
enum CryptoFamily {
  HASH,
  SKCIPHER,
  AEAD,
  RNG;

  private static final List<String> CIPHERS =
      words("aes aes aes aria blowfish camellia cast5 cast6 des des3_ede serpent sm4 twofish");
  private static final List<String> DIGESTS =
      words(
          "md5 sha1 sha224 sha256 sha384 sha512 sha3-256 sha3-512 blake2b-256 rmd160 sm3"
              + " streebog256 wp512 crc32 crc32c xxhash64 ghash michael_mic");
  private static final List<String> BLOCK_MODES = words("ecb cbc ctr xts lrw pcbc");
  private static final List<String> GENERATORS =
      words("stdrng jitterentropy_rng drbg_nopr_hmac_sha256 drbg_nopr_ctr_aes256 drbg_pr_sha512");

  /** The {@code salg_type} of an AF_ALG address. */
  String socketType() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A name in which each template is applied to an algorithm of the kind that it expects. */
  String algorithm(Dice dice) {
    String cipher = dice.pick(CIPHERS);
    String digest = dice.pick(DIGESTS);
    return switch (this) {
      case HASH ->
          switch (dice.below(4)) {
            case 0 -> "hmac(" + digest + ")";
            case 1 -> dice.pick(words("cmac xcbc cbcmac")) + "(" + cipher + ")";
            default -> digest;
          };
      case SKCIPHER ->
          switch (dice.below(8)) {
            case 0 -> dice.pick(words("chacha20 xchacha12 xchacha20 adiantum(xchacha12,aes)"));
            case 1 -> "cts(cbc(" + cipher + "))";
            case 2 -> "rfc3686(ctr(" + cipher + "))";
            default -> dice.pick(BLOCK_MODES) + "(" + cipher + ")";
          };
      case AEAD ->
          switch (dice.below(6)) {
            case 0 -> dice.pick(words("aegis128 rfc7539(chacha20,poly1305) pcrypt(gcm(aes))"));
            case 1 -> "rfc4106(gcm(" + cipher + "))";
            case 2 -> "authenc(hmac(" + digest + "),cbc(" + cipher + "))";
            default -> dice.pick(words("gcm ccm")) + "(" + cipher + ")";
          };
      case RNG -> dice.pick(GENERATORS);
    };
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }
}
