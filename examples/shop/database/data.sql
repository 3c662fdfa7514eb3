insert into customers (id, name, mail, phone, street, city) values
  (1, 'Maeve O''Connell', 'maeve@example.com', '+353 20 912 0134', '4 Harbour Row', 'Galway'),
  (2, 'Jürgen Weiß', 'juergen@example.com', null, 'Am Markt 12', 'Saarbrücken'),
  (3, 'Park & Daughters', 'orders@example.org', '+1 808 555 0142', '77 Kapiolani Street', 'Hilo');

insert into products (id, description, price) values
  (1, 'Desk lamp', 34.95),
  (2, 'Keyboard', 59.99),
  (3, 'Monitor, 27"', 249.95);

insert into stock (id, prod_id, store, count) values
  (1, 1, 'Hamburg', 100),
  (2, 1, 'Lyon', 5),
  (3, 2, 'Hamburg', 0),
  (4, 2, 'Lyon', 60),
  (5, 3, 'Porto', 12);
