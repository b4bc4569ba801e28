// A dictionary that is read and edited: articles in a search tree by their headwords, and in a ring
// by when they were last used. Dictionary.java is its twin.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <gclab/workloads/programs/library/tree_map.hpp>

namespace gclab::programs {

template <class M>
class Dictionary {
 public:
  static Workload describe() {
    return {"dictionary",
            "a balanced search tree keyed by strings, under churn: parent pointers, mixed sizes",
            {{"words", 160'000, 1, 1'000'000'000, "that have an article, out of twice as many"},
             {"ops", 1'000'000, 0, max_operations, "half of them look-ups, and half edits"}},
            [](const Arguments& given) { return 530 * static_cast<double>(given.at("words")); }};
  }

  Dictionary(M& model, const Member& member)
      : m_(model),
        vocabulary_(2 * member.count("words")),
        ops_(member.count("ops")),
        random_(member.random()) {
    for (std::size_t i = 0; i < prose_words; ++i) {
      append_word(prose_, i);
      prose_ += ' ';
    }
  }

  std::uint64_t run() {
    ring_ = m_.make(article_);
    m_.store(ring_->older, ring_.get());
    m_.store(ring_->newer, ring_.get());
    for (std::size_t number = 0; number < vocabulary_; ++number) {
      if (random_.below(2) == 0) define(number);
    }
    for (std::size_t op = 0; op < ops_; ++op) {
      const std::size_t action = random_.below(4);
      if (action == 0) {
        define(random_.below(vocabulary_));
      } else if (action == 1) {
        remove(random_.below(vocabulary_));
      } else {
        look_up(zipf_below(random_, vocabulary_));
      }
    }
    return checksum();
  }

 private:
  static constexpr std::size_t prose_words = 1000;

  using String = StringIn<M>;
  struct Sense {
    FieldIn<M, String> text;
    FieldIn<M, Sense> next;
  };
  struct Article {
    FieldIn<M, String> headword;
    FieldIn<M, Sense> senses;
    FieldIn<M, Article> older, newer;
    std::uint32_t reads;
  };
  using ArticleRef = RefIn<M, Article>;
  using Tree = TreeMap<M, Article>;

  // Writes a word's article, or writes it anew.
  void define(std::size_t number) {
    const RootIn<M, String> word{m_, strings_.word(number)};
    RootIn<M, Article> article{m_, articles_.find(word.get())};
    if (article) {
      strings_.release(word.get());
      release_senses(article.get());
      leave_ring(article.get());
    } else {
      article = m_.make(article_, word.get());
      articles_.insert(word.get(), article.get());
    }
    const RefIn<M, Sense> senses = write_senses();
    m_.store(article->senses, senses);
    join_ring(article.get());
  }

  RefIn<M, Sense> write_senses() {
    RootIn<M, Sense> senses{m_};
    for (std::size_t count = 1 + random_.below(5); count > 0; --count) {
      const std::size_t length = 16 + random_.below(160);
      const std::size_t begin = random_.below(prose_.size() - length);
      const auto text = strings_.make(std::string_view(prose_).substr(begin, length));
      senses = m_.make(sense_, text, senses.get());
    }
    return senses.get();
  }

  void remove(std::size_t number) {
    const auto word = strings_.word(number);
    if (const ArticleRef article = articles_.erase(word)) {
      leave_ring(article);
      release_senses(article);
      strings_.release(m_.load(article->headword));
      m_.release(article);
    }
    strings_.release(word);
  }

  // Makes a page of the word and the article that is nearest to it.
  void look_up(std::size_t number) {
    RootIn<M, String> page{m_, strings_.word(number)};
    if (const auto node = articles_.ceiling(page.get())) {
      const ArticleRef article = m_.load(node->value);
      ++article->reads;
      leave_ring(article);
      join_ring(article);
      for (RootIn<M, Sense> at{m_, m_.load(article->senses)}; at; at = m_.load(at->next)) {
        const auto longer = strings_.concat(page.get(), m_.load(at->text));
        strings_.release(page.get());
        page = longer;
      }
    }
    const std::string_view text = strings_.view(page.get());
    sum_ = mix(sum_, text.size() + static_cast<std::uint8_t>(text[text.size() / 2]));
    strings_.release(page.get());
  }

  void join_ring(ArticleRef article) {
    const ArticleRef newest = m_.load(ring_->older);
    m_.store(article->older, newest);
    m_.store(article->newer, ring_.get());
    m_.store(newest->newer, article);
    m_.store(ring_->older, article);
  }

  void leave_ring(ArticleRef article) {
    m_.store(m_.load(article->older)->newer, m_.load(article->newer));
    m_.store(m_.load(article->newer)->older, m_.load(article->older));
  }

  void release_senses(ArticleRef article) {
    if (!M::frees) return;
    for (RefIn<M, Sense> sense = m_.load(article->senses); sense;) {
      strings_.release(m_.load(sense->text));
      m_.release(std::exchange(sense, m_.load(sense->next)));
    }
  }

  std::uint64_t checksum() {
    std::uint64_t sum = sum_;
    for (RootIn<M, typename Tree::Node> at{m_, articles_.first()}; at;
         at = articles_.next(at.get())) {
      m_.poll();
      const ArticleRef article = m_.load(at->value);
      sum = mix(sum, strings_.hash(m_.load(article->headword)));
      sum = mix(sum, m_.load(article->older)->reads);
      for (auto sense = m_.load(article->senses); sense; sense = m_.load(sense->next)) {
        sum = mix(sum, strings_.view(m_.load(sense->text)).size());
      }
    }
    return sum;
  }

  M& m_;
  const std::size_t vocabulary_;
  const std::size_t ops_;
  Random random_;
  std::string prose_;  // from which senses are cut
  const TypeIn<M, Sense> sense_ = m_.template define<Sense>("Sense", {"text", "next"});
  const TypeIn<M, Article> article_ =
      m_.template define<Article>("Article", {"headword", "senses", "older", "newer"});
  Strings<M> strings_{m_};
  Tree articles_{m_, strings_};
  RootIn<M, Article> ring_{m_};  // a blank article, between the newest and the oldest
  std::uint64_t sum_ = 0;
};

}  // namespace gclab::programs
