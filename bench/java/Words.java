/** Made-up words, the same as in gclab's library/strings.hpp. */
final class Words {
  private static final String CONSONANTS = "bcdfghklmnprstvz";
  private static final String VOWELS = "aeiou";
  private static final String[] ENDINGS = {"", "er", "ing", "able", "ation", "ism", "ous", "ulence"};

  private final StringBuilder word = new StringBuilder();

  String get(int number) {
    word.setLength(0);
    return append(word, number).toString();
  }

  static StringBuilder append(StringBuilder text, int number) {
    int rest = number / 8;
    do {
      text.append(CONSONANTS.charAt(rest % 16)).append(VOWELS.charAt(rest / 16 % 5));
      rest /= 16 * 5;
    } while (rest != 0);
    return text.append(ENDINGS[number % 8]);
  }

  static int zipfBelow(Workloads.Random random, int bound) {
    return random.below(bound >> random.below(Integer.SIZE - Integer.numberOfLeadingZeros(bound)));
  }
}
