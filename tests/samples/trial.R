# Writes the trial.* samples with haven: Rscript trial.R
library(haven)
n <- 24
common <- data.frame(
  seen = as.Date("2024-03-01") + rep(0:2, 8),
  dose = 1.5 + (1:n * 7) %% 11 / 4,
  often = labelled(rep(c(1, 2, 4, 7, 5, 3), 4), c(never = 1, always = 7)),
  mood = labelled(rep(c(1, 2, 3, 9), 6), c(low = 1, "2" = 2, high = 3, "Don't know" = 9)),
  arm = labelled(rep(1:2, each = 12), c(placebo = 1, "traité" = 2))
)
age <- 30 + (1:n * 5) %% 13
spss <- cbind(age = labelled_spss(replace(age, 2:3, c(999, -5)), c(gone = 999), 999, c(-9, -1)), common)
write_sav(spss, "trial.sav")
write_sav(spss, "trial.zsav", compress = "zsav")
stata <- labelled(replace(age, 2:3, tagged_na("a", "z")), c(gone = tagged_na("a")))
write_dta(cbind(age = stata, common), "trial.dta")
sas <- cbind(age = replace(age, 2:3, tagged_na("A", "Z")), zap_labels(common))
write_xpt(sas, "trial.xpt")
write_sas(sas, "trial.sas7bdat")
