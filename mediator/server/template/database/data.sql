insert into customers (id, name, refund_limit) values
  (1, 'Nadia Rahman', 50),
  (2, 'Piet de Vries', 200);
