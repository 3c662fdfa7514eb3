<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.5//EN" "http://www.oasis-open.org/docbook/xml/4.5/docbookx.dtd" [
  <!ENTITY product "<productname>Lighthouse</productname>">
]>
<book id="handbook" lang="en">
  <bookinfo>
    <title>The Keeper&rsquo;s Handbook</title>
    <subtitle>Lamps, logs &amp; fog</subtitle>
    <authorgroup>
      <author><firstname>Zoë</firstname><surname>Marsh</surname></author>
      <author><firstname>Ivo</firstname><surname>Strand</surname></author>
    </authorgroup>
    <copyright><year>2021</year><year>2022</year><holder>The Harbour Office</holder></copyright>
    <legalnotice><para>Everything here is invented.</para></legalnotice>
    <revhistory>
      <revision><revnumber>2</revnumber><date>2022-03-01</date><revremark>Adds fog.</revremark></revision>
    </revhistory>
  </bookinfo>

  <preface>
    <title>Before you climb</title>
    <epigraph><attribution>A keeper</attribution><para>Count the steps once.</para></epigraph>
    <para>Read <xref linkend="lamp"/> first, then <xref linkend="flashes"/> and <xref linkend="polish"/>.</para>
  </preface>

  <part>
    <title>Daily work</title>
    <chapter id="lamp">
      <title>The <emphasis>lamp</emphasis></title>
      <para>&product; turns a lens<indexterm><primary>lens</primary></indexterm> &mdash; slowly.<footnote id="speed">
        <para>Twice a minute.</para></footnote> It is <quote>never <quote>quite</quote> dark</quote>, says
        <citation>Log</citation>; see <glossterm linkend="character">character</glossterm>.</para>
      <section>
        <title>Lighting it</title>
        <procedure>
          <title>At dusk</title>
          <step><para>Open the curtains.</para></step>
          <step id="polish">
            <para>Polish the glass.<indexterm><primary>glass</primary><secondary>polishing</secondary></indexterm></para>
            <substeps><step><para>Inside.</para></step><step><para>Outside.</para></step></substeps>
          </step>
          <step><para>Press <keycombo><keycap>Ctrl</keycap><keycap>L</keycap></keycombo>, or choose
            <menuchoice><guimenu>Lamp</guimenu><guimenuitem>On</guimenuitem></menuchoice>.</para></step>
        </procedure>
        <warning><para>The bulb reaches 300&nbsp;&deg;C.</para></warning>
        <section>
          <title>By program</title>
          <example>
            <title>A schedule</title>
            <programlisting>if (sun &lt; horizon &amp;&amp; !lit) { <co id="dusk"/>
    light(<replaceable>lamp</replaceable>);
}</programlisting>
          </example>
          <calloutlist><callout arearefs="dusk"><para>Checked at each turn.<footnoteref linkend="speed"/></para></callout></calloutlist>
        </section>
      </section>
      <section>
        <title>Signals</title>
        <table id="flashes" frame="all">
          <title>Flashes</title>
          <tgroup cols="3">
            <colspec colname="a" colwidth="2*"/>
            <colspec colname="b" colwidth="1*" align="center"/>
            <colspec colname="c" colwidth="1.5in"/>
            <thead><row><entry>Weather</entry><entry namest="b" nameend="c">Signal</entry></row></thead>
            <tbody>
              <row><entry morerows="1">Clear</entry><entry>1</entry><entry>white</entry></row>
              <row><entry>2</entry><entry>red<footnote><para>Towards the reef.</para></footnote></entry></row>
              <row><entry>Fog<indexterm><primary>fog</primary><seealso>lens</seealso></indexterm></entry><entry namest="c">horn</entry></row>
            </tbody>
          </tgroup>
        </table>
        <figure>
          <title>The tower</title>
          <mediaobject>
            <imageobject><imagedata fileref="tower.png" format="PNG" width="4cm" align="center"/></imageobject>
            <textobject><phrase>A striped tower</phrase></textobject>
          </mediaobject>
        </figure>
      </section>
    </chapter>

    <chapter lang="de">
      <title>Vorräte</title>
      <para>Siehe <xref linkend="lamp"/> und <ulink url="https://example.org/stores?a=1&amp;b=2">die <quote>Liste</quote></ulink>.</para>
      <orderedlist numeration="upperroman">
        <listitem><para>Öl</para><itemizedlist><listitem><para>H<subscript>2</subscript>O</para></listitem></itemizedlist></listitem>
        <listitem><para>Dochte</para><orderedlist><listitem><para>lange</para></listitem></orderedlist></listitem>
      </orderedlist>
      <variablelist><varlistentry><term>Tee</term><listitem><para>Reichlich.</para></listitem></varlistentry></variablelist>
      <simplelist type="vert" columns="2"><member>Salz</member><member>Mehl</member><member>Reis</member></simplelist>
      <qandaset defaultlabel="number">
        <qandaentry><question><para>Wann kommt das Boot?</para></question><answer><para>Montags.</para></answer></qandaentry>
      </qandaset>
    </chapter>
  </part>

  <reference>
    <title>Commands</title>
    <refentry>
      <refmeta><refentrytitle>horn</refentrytitle><manvolnum>1</manvolnum></refmeta>
      <refnamediv><refname>horn</refname><refpurpose>sound the fog horn</refpurpose></refnamediv>
      <refsynopsisdiv>
        <cmdsynopsis><command>horn</command><group><arg>-l</arg><arg>-s</arg></group><arg choice="req" rep="repeat">seconds</arg></cmdsynopsis>
        <funcsynopsis>
          <funcprototype><funcdef>int <function>horn</function></funcdef><paramdef>int <parameter>seconds</parameter></paramdef></funcprototype>
        </funcsynopsis>
      </refsynopsisdiv>
      <refsect1><title>Description</title><para>Writes to <filename>/var/log/horn</filename>.</para></refsect1>
    </refentry>
  </reference>

  <appendix>
    <title>Addresses</title>
    <address><street>1 Reef Road</street>
<city>Northpoint</city> <email>keeper@example.org</email></address>
  </appendix>
  <glossary>
    <glossentry id="character"><glossterm>character</glossterm><glossdef><para>A light&rsquo;s rhythm.</para></glossdef></glossentry>
  </glossary>
  <bibliography>
    <biblioentry><abbrev>Log</abbrev><title>The station log</title><pubdate>1921</pubdate></biblioentry>
  </bibliography>
  <index/>
</book>
