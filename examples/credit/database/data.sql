insert into customers (id, name, city, rating, credit_limit) values
  (1, 'Ingrid Halvorsen', 'Bergen', 'B', 20000),
  (2, 'Tomás Ferreira', 'Braga', null, 0),
  (3, 'Aiko Mori', 'Sendai', 'A', 150000);

insert into exchange_rates (currency, euros) values
  ('EUR', 1),
  ('GBP', 1.25),
  ('JPY', 0.00625),
  ('USD', 0.8);
